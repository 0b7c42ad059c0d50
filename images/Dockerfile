# The paper's environment (section 6.1): general tools only. What a task needs beyond them is the
# agent's to install.
ARG BASE=python:3.12-slim
FROM ${BASE}

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    bash ca-certificates curl dnsutils git iproute2 iptables jq poppler-utils procps sudo unzip \
    vim-tiny \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 1000 --create-home --shell /bin/bash agent

WORKDIR /workspace
