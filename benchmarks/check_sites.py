"""Build pages and their translations with the real builders, and compare their elements, code and links.

nmt translate MODEL sites -o sites-fr
python benchmarks/check_sites.py sites sites-fr --work /tmp/built --node-modules mdx/node_modules

The two folders hold mkdocs/, hugo/, docusaurus/ and mdx/. `mkdocs` (Material), `hugo` and `node` are on the
PATH, and the modules are @mdx-js/mdx, react, react-dom, rehype-slug and remark-{directive,frontmatter,gfm}.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

import html5lib

MKDOCS = """
site_name: Site
use_directory_urls: false
theme: {name: material, font: false}
markdown_extensions:
  [admonition, attr_list, def_list, footnotes, md_in_html, pymdownx.caret, pymdownx.critic, pymdownx.details,
   pymdownx.keys, pymdownx.mark, pymdownx.superfences, pymdownx.tilde,
   {pymdownx.emoji: {emoji_index: !!python/name:material.extensions.emoji.twemoji '',
                     emoji_generator: !!python/name:material.extensions.emoji.to_svg ''}},
   {pymdownx.tabbed: {alternate_style: true, combine_header_slug: true,
                      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}}}]
"""
HUGO = """
disableKinds = ["taxonomy", "term", "rss", "sitemap"]
uglyURLs = true
enableEmoji = true
params.github_repo = "https://example.org"
markup.goldmark.renderer.unsafe = true
"""
HUGO_PAGE = '<meta charset="utf-8"><article><h1>{{ .Title }}</h1>{{ .Content }}</article>'
# These stand in for a theme's. As in Docsy, a tab holds code unless its pane says otherwise.
SHORTCODE = """
{{- $code := eq (.Get "code") true }}{{ if eq .Name "tab" }}{{ $code = not (.Parent.Get "text") }}{{ end }}
{{- if $code }}<pre>{{ htmlEscape .Inner | safeHTML }}</pre>{{ else if ne .Name "comment" }}
{{- .Inner | safeHTML }}{{ end -}}
"""
MDX = """
import fs from 'node:fs'; import {compile, run} from '@mdx-js/mdx'; import * as jsx from 'react/jsx-runtime';
import {renderToStaticMarkup} from 'react-dom/server'; import slug from 'rehype-slug';
import directive from 'remark-directive'; import matter from 'remark-frontmatter';
import gfm from 'remark-gfm';
const components = {}, show = (...parts) => jsx.jsx('pre', {children: JSON.stringify(parts)});
const stand = () => function walk(node) {  // for the site's own components, imports and admonitions
  if (node.type == 'mdxjsEsm') Object.assign(node, {type: 'code', data: {}});
  if (/^[A-Z]/.test(node.name) && /Jsx/.test(node.type))
    components[node.name] = ({children, ...rest}) => jsx.jsxs('section', {children: [show(rest), children]});
  if (node.type == 'containerDirective') node.data = {hName: 'aside', hProperties: {className: node.name}};
  node.children?.forEach(walk);
};
for (const file of process.argv.slice(2)) {
  const text = fs.readFileSync(file, 'utf8').replace(/^(:::\\w+) (.+)/gm, '$1[$2]')  // as Docusaurus does
    .replace(/(<img [^>]*[^/])>/g, '$1 />');  // Hugging Face's own builder allows an open <img>
  const options = {outputFormat: 'function-body', rehypePlugins: [slug], format: 'mdx'};
  const code = await compile(text, {...options, remarkPlugins: [matter, gfm, directive, stand]});
  const html = renderToStaticMarkup((await run(code, jsx)).default({components}));
  fs.writeFileSync(file.replace(/mdx?$/, 'html'), `<meta charset="utf-8"><article>${html}</article>`);
}
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def build(pages: Path, work: Path, node_modules: Path) -> Path:
    """Gives the folder of HTML, or raises if the builder fails."""
    content = Path(shutil.copytree(pages, work / ("docs" if pages.name == "mkdocs" else "content")))
    if pages.name == "mkdocs":
        write(work / "mkdocs.yml", MKDOCS)
        command, built = ["mkdocs", "build", "--quiet"], work / "site"
    elif pages.name == "hugo":
        write(work / "hugo.toml", HUGO)
        write(work / "layouts/_default/single.html", HUGO_PAGE)
        text = "".join(page.read_text(encoding="utf-8") for page in content.rglob("*.md"))
        for name in set(re.findall(r"\{\{[<%] *([\w-]+)", text)) - {"param", "highlight", "ref", "relref"}:
            has_body = re.search(rf"\{{\{{[<%] */{name}\b", text)
            write(work / f"layouts/shortcodes/{name}.html", SHORTCODE.strip() if has_body else name)
        command, built = ["hugo"], work / "public"
    else:
        write(work / "build.mjs", MDX)
        (work / "node_modules").symlink_to(node_modules.resolve())
        command, built = ["node", "build.mjs", *map(str, content.rglob("*.md*"))], content
    subprocess.run(command, cwd=work, check=True, stdout=subprocess.DEVNULL)
    return built


def contents(built: Path) -> dict[str, Counter[object]]:
    elements, code, links, targets = Counter[object](), Counter[object](), list[str](), set[str]()
    for page in built.rglob("*.html"):
        name = page.relative_to(built).as_posix()
        tree = html5lib.parse(page.read_text(encoding="utf-8"), namespaceHTMLElements=False)
        for element in tree.iterfind(".//article//*"):
            targets.add(f"{name}#{element.get('id')}")
            if element.tag == "a" and not element.get("href"):
                continue  # an anchor, which shows nothing
            elements[name, str(element.tag).split()[0], element.get("class")] += 1
            code[name, "".join(element.itertext())] += element.tag in ("pre", "code", "kbd")
            links += [unquote(urljoin(name, element.get("href", "")))] * (element.tag == "a")
    dead = Counter[object](link for link in links if urldefrag(link).fragment and link not in targets)
    return {"elements": elements, "pieces of code": +code, "dead links": dead}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("translation", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="a new folder, which gets the built sites")
    parser.add_argument("--node-modules", type=Path, required=True)
    args, faults = parser.parse_args(), 0
    for builder in ("mkdocs", "hugo", "docusaurus", "mdx"):
        before, after = (
            contents(build(folder / builder, args.work.resolve() / builder / name, args.node_modules))
            for name, folder in (("before", args.source), ("after", args.translation))
        )
        for what in before:
            lost, new = before[what] - after[what], after[what] - before[what]
            print(f"{builder}: {before[what].total()} {what}, {lost.total()} lost, {new.total()} new")
            for difference in [*lost, *new][:5]:
                print(f"    {str(difference)[:150]}")
            faults += lost.total() + new.total()
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
