# From the repository's root:
#   docker buildx build --platform linux/amd64,linux/arm64 -f deploy/Dockerfile -t voxgauge .
ARG BASE=docker.io/library/debian:bookworm-slim

FROM $BASE AS runtime
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libportaudio2 python3 \
    && rm -rf /var/lib/apt/lists/*

FROM runtime AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY edge /source/edge
COPY train /source/train
COPY models /source/models
RUN python3 -m venv /opt/voxgauge \
    && /opt/voxgauge/bin/pip install --no-cache-dir -c /source/constraints.txt '/source[m4a,fleet]'

FROM runtime
RUN useradd --uid 10001 --user-group --groups audio --home-dir /nonexistent voxgauge \
    && install -d -m 700 -o voxgauge -g voxgauge /var/lib/voxgauge
COPY --from=build /opt/voxgauge /opt/voxgauge
ENV PATH=/opt/voxgauge/bin:$PATH XDG_STATE_HOME=/var/lib
USER voxgauge
VOLUME /var/lib/voxgauge
EXPOSE 18880
ENTRYPOINT ["voxgauge"]
CMD ["run"]
