FROM python:3.11-slim
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 SEMBLANZA_DATA=/data HF_HOME=/data/huggingface

# On Linux PyTorch brings its own CUDA libraries, so this one image also serves the GPU worker.
COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source \
    && install /source/deploy/make-secrets.sh /usr/local/bin/ \
    && rm -r /source \
    && useradd --uid 10001 --create-home semblanza \
    && install -d -o semblanza /data /secrets

USER semblanza
WORKDIR /data
EXPOSE 8000
CMD ["semblanza", "serve", "--host", "0.0.0.0"]
