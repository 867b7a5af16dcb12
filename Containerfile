# The lab with everything built, so that a student's first check takes seconds. See docs/laptops.md.
# Every tool comes from Debian or is built here, so this makes an image for whatever runs it.
FROM debian:12

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates less python3-venv

COPY . /opt/vexlab/source
RUN python3 -m venv /opt/vexlab/venv \
    && /opt/vexlab/venv/bin/pip install --no-cache-dir /opt/vexlab/source
ENV PATH=/opt/vexlab/venv/bin:$PATH VEXLAB_CACHE=/opt/vexlab/cache

RUN vexlab setup && vexlab lab prepare

WORKDIR /labs
CMD ["bash"]
