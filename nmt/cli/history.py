"""`nmt history`: the learning curves of training runs, or their attention as it was learnt."""

import argparse
from pathlib import Path

from nmt.base.errors import NmtError
from nmt.base.messages import say
from nmt.cli import shared_flags
from nmt.cli.guard import guard_outputs
from nmt.cli.loaders import look_from, names_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="the --out folder of nmt train")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="FILE",
        help="a figure (.png, .svg, .pdf), or an animation of the attention (.gif)",
    )
    parser.add_argument("--by", choices=("step", "seconds"), help="the curves' axis (default: step)")
    parser.add_argument("--attention", action="store_true", help="draw the attention at each validation")
    parser.add_argument("--sentence", type=int, metavar="N", help="of those that a run keeps (default: 1)")
    parser.add_argument("--pieces", action="store_true", help="label the model's pieces instead of words")
    shared_flags.add_look(parser)
    shared_flags.add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from nmt.plots.attention_frames import frames_of, save_animation, strip_of
    from nmt.plots.curves import draw_learning_curves
    from nmt.plots.figures import save_figure
    from nmt.plots.heatmap import save_heatmap
    from nmt.plots.run_logs import METRICS, read_metrics

    guard_outputs(args)
    look, names = look_from(args), names_from(args, args.runs)
    is_animation = args.output.suffix.lower() == ".gif"
    if args.attention or is_animation:
        if args.by:
            raise NmtError("--by is for the learning curves. Leave it out.")
        sentence = 1 if args.sentence is None else args.sentence
        frames = frames_of(args.runs, names, sentence, "pieces" if args.pieces else "words", not is_animation)
        if is_animation:
            save_animation(frames, args.output, args.overwrite, look)
        else:
            save_heatmap(strip_of(frames), args.output, args.overwrite, look)
    elif args.sentence is not None or args.pieces or args.cmap:
        raise NmtError("--sentence, --pieces and --cmap are for the attention. Add --attention.")
    else:
        runs = [read_metrics(folder / METRICS) for folder in args.runs]
        if [] in runs:
            path = args.runs[runs.index([])] / METRICS
            raise NmtError(f"{path} is missing, empty or rewritten. Give the --out folder of nmt train.")
        figure = draw_learning_curves(names, runs, args.by or "step", look)
        save_figure(figure, args.output, args.overwrite, look)
    say(f"Wrote {args.output}")
