FROM debian:bookworm-slim

# The headless shell is the quicker browser, but only full Chromium opens a service named `app` over HTTP.
# Both draw in software, so Mesa's drivers and their LLVM (about 200 MB) go. So does the Perl that git brings.
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      ca-certificates chromium chromium-headless-shell fonts-liberation fonts-noto-color-emoji fonts-wqy-microhei \
      fonts-dejavu-core fonts-lohit-deva fonts-tlwg-loma-otf git libatomic1 python3 python3-venv tini \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /usr/share/doc /usr/share/man /usr/share/locale /usr/share/icons \
      /usr/lib/chromium/libVkLayer* /usr/lib/*/dri /usr/lib/*/libLLVM* /usr/lib/*/libz3* \
      /usr/lib/*/libperl* /usr/lib/*/perl /usr/share/perl \
 && git config --system safe.directory '*'

COPY requirements.txt /opt/abe/
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --no-deps -r /opt/abe/requirements.txt \
 && /opt/venv/bin/pip uninstall -y -q pip setuptools

COPY entrypoint.py /opt/abe/
COPY abe /opt/abe/abe
# The wrapper is for CI systems that run their own shell in the image.
RUN /opt/venv/bin/python -m compileall -q /opt/abe \
 && printf '#!/bin/sh\nexec /opt/venv/bin/python -Esu /opt/abe/entrypoint.py "${@:---help}"\n' > /usr/local/bin/abe \
 && chmod -R a+rX /opt/abe && chmod a+rx /usr/local/bin/abe \
 && install -d -m 1777 /out

# Under --user there is no home folder to write to.
ENV LANG=C.UTF-8 XDG_CACHE_HOME=/tmp/.cache XDG_CONFIG_HOME=/tmp/.config
WORKDIR /out

# No shell in between: it would drop INPUT_ variables that have hyphens.
# -E, because a job's PYTHONPATH and PYTHONHOME are passed in and are meant for another Python.
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/venv/bin/python", "-Esu", "/opt/abe/entrypoint.py"]
