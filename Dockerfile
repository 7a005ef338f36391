# docker build -t nmt .                                  for the CPU
# docker build -t nmt --build-arg TORCH_BUILD=cu130 .    for CUDA 13.0
# docker build -t nmt --target translate .               only for translating and serving, with no torch
FROM python:3.11-slim AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

# Anyone may write to the home folder, where the caches go, so that `docker run --user` works too.
RUN useradd --create-home --uid 1000 nmt \
    && chmod 1777 /home/nmt \
    && install -d -o nmt -g nmt /data
ENV HOME=/home/nmt USER=nmt
WORKDIR /data
EXPOSE 5000
ENTRYPOINT ["nmt"]
CMD ["--help"]

FROM base AS translate
COPY LICENSE /src/
COPY translate-only /src/translate-only
COPY nmt /src/nmt
RUN pip install "/src/translate-only[serve]"
USER nmt

FROM base
ARG TORCH_BUILD=cpu
ARG TORCH_VERSION=2.13.0
ARG TORCH_INDEX=https://download.pytorch.org/whl/${TORCH_BUILD}
ARG EXTRAS=audio,ja,ko,pretrained,serve,tensorboard,vision

# A layer of its own, so that a change to the code does not download torch again.
RUN pip install "torch==${TORCH_VERSION}" ${TORCH_INDEX:+--index-url "$TORCH_INDEX"}

COPY pyproject.toml README.md LICENSE /src/
COPY configs /src/configs
COPY nmt /src/nmt
RUN pip install "/src[${EXTRAS}]"
USER nmt
