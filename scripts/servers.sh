#!/usr/bin/env bash
# [PYTEST_ARGS]  Test against real servers on loopback: SeaweedFS for S3, and nginx for TLS and HTTP/2.
source "$(dirname "$0")/lib/common.sh"

# Installing the package would start a server on port 80.
unpack_nginx() {
  private_apt "$cache/nginx/apt" deb "$(dpkg --print-architecture)" download nginx
  dpkg-deb --extract "$cache"/nginx/apt/nginx_*.deb "$cache/nginx"
  rm -r "$cache/nginx/apt"
}

need_packages openssl libpcre2-8-0
once "$cache/nginx/unpacked" unpack_nginx
need_conda "$cache/seaweedfs" seaweedfs
configure_dev
build dev surereel_native video-bench
activate dev "$venv"
export PATH=$PATH:$cache/nginx/usr/sbin:$cache/seaweedfs/bin
cd "$root" || exit
exec python -m pytest -o testpaths=tests/integration/servers "$@"
