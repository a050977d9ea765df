# The server alone. Mount a store at /store, or give the command an s3:// one.
FROM python:3.11-slim

RUN --mount=target=/source cp -r /source /tmp/source \
    && pip install --no-cache-dir /tmp/source \
    && rm -r /tmp/source \
    && useradd --create-home --uid 1000 boxrec \
    && install -d -o boxrec /state

USER boxrec
ENV BOXREC_STATE=/state NUMBA_CACHE_DIR=/home/boxrec/kernels
RUN boxrec compile

VOLUME /state
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["boxrec", "serve", "--host", "0.0.0.0"]
CMD ["--store", "/store"]
