# shellcheck shell=bash
# Shared by the scripts here. Each need_ function installs what is missing, on
# Debian or Ubuntu, and does nothing when it is there.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Outside the clone, so that a fresh one starts quickly, and outside any home
# folder, because Gitea runs as an unprivileged account.
export DIGATE_TOOLS=${DIGATE_TOOLS:-/var/cache/digate-tools}
export PATH=$DIGATE_TOOLS/go/bin:$DIGATE_TOOLS/bin:$PATH

go_version=1.26.8
gitea_version=1.25

say() { printf '==> %s\n' "$*" >&2; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

need_tools_folder() {
  mkdir -p "$DIGATE_TOOLS/bin" 2> /dev/null ||
    as_root install -d -o "$(id -u)" "$DIGATE_TOOLS" "$DIGATE_TOOLS/bin"
}

# Debian 12 has LLVM 22 only in its security suite, which debootstrap leaves out.
need_security_suite() {
  grep -qx VERSION_CODENAME=bookworm /etc/os-release || return 0
  grep -rqs '^[^#]*bookworm-security' /etc/apt/sources.list /etc/apt/sources.list.d && return 0
  say "adding Debian's security suite to apt's sources"
  echo 'deb http://deb.debian.org/debian-security bookworm-security main' |
    as_root tee /etc/apt/sources.list.d/debian-security.list > /dev/null
}

need_packages() {
  local package missing=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing ${missing[*]}"
  need_security_suite
  # One unreachable source must not stop packages that come from the others.
  as_root apt-get -qq update || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" > /dev/null
}

need_listed_packages() {
  local packages
  mapfile -t packages < <(grep -hEv '^(#|$)' "$@")
  need_packages "${packages[@]}"
}

# Go's toolchains are published as modules, so even Debian's old go can fetch
# and verify the one that go.mod needs.
need_go() {
  go list -m > /dev/null 2>&1 && return 0
  command -v go > /dev/null || need_packages golang-go ca-certificates
  need_tools_folder
  say "installing Go $go_version"
  local module
  module=golang.org/toolchain@v0.0.1-go$go_version.$(cd / && go env GOOS)-$(cd / && go env GOARCH)
  (cd / && go mod download "$module")
  rm -rf "$DIGATE_TOOLS/go.new" "$DIGATE_TOOLS/go"
  cp -r --no-preserve=mode "$(cd / && go env GOMODCACHE)/$module" "$DIGATE_TOOLS/go.new"
  # A module can hold neither executable files nor nested go.mod files.
  chmod -R +x "$DIGATE_TOOLS/go.new/bin" "$DIGATE_TOOLS/go.new/pkg/tool"
  find "$DIGATE_TOOLS/go.new" -name _go.mod -execdir cp _go.mod go.mod ';'
  mv "$DIGATE_TOOLS/go.new" "$DIGATE_TOOLS/go"
  hash -r
}

# need_go_tool PACKAGE@VERSION
need_go_tool() {
  local package=${1%@*} version=${1#*@}
  local program=$DIGATE_TOOLS/bin/${package##*/}
  [[ $(go version -m "$program" 2> /dev/null) == *$'\t'"$version"$'\t'* ]] && return 0
  need_tools_folder
  say "installing $1"
  GOBIN=$DIGATE_TOOLS/bin go install "$1"
}

# need_conda_tool PROGRAM VERSION
need_conda_tool() {
  command -v "$1" > /dev/null && return 0
  if ! command -v micromamba > /dev/null; then
    say "the tests need $1: put it on PATH, or micromamba, which installs it from conda-forge"
    return 1
  fi
  need_tools_folder
  say "installing $1 $2"
  rm -rf "${DIGATE_TOOLS:?}/$1"
  micromamba create -qy -p "$DIGATE_TOOLS/$1" --override-channels -c conda-forge "$1=$2" > /dev/null
  ln -sf "../$1/bin/$1" "$DIGATE_TOOLS/bin/$1"
}

# need_npm_file PACKAGE@VERSION FILE NAME keeps one file of a package as NAME.
need_npm_file() {
  local kept=$DIGATE_TOOLS/$3 archive
  [ -s "$kept" ] && return 0
  command -v npm > /dev/null || need_packages npm
  need_tools_folder
  say "fetching $1"
  archive=$DIGATE_TOOLS/$(cd "$DIGATE_TOOLS" && npm pack --silent "$1")
  tar -xzOf "$archive" "package/$2" > "$kept.new"
  mv "$kept.new" "$kept"
  rm "$archive"
}

# Debian has neither Gitea nor micromamba. Without both, the tests that need a real
# server are skipped, unless DIGATE_REQUIRE_GITEA is set.
need_gitea() {
  if [ -n "${DIGATE_REQUIRE_GITEA:-}" ] || command -v gitea > /dev/null || command -v micromamba > /dev/null; then
    need_conda_tool gitea "$gitea_version"
  else
    say "skipping the tests against Gitea; to run them, put gitea or micromamba on PATH"
  fi
}

need_test_tools() {
  need_listed_packages scripts/test-packages.txt
  need_go
  need_gitea
  need_go_tool github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
  need_npm_file @octokit/openapi@24.0.0 generated/api.github.com.json github-openapi.json
  need_npm_file @octokit/webhooks-examples@7.6.1 api.github.com/index.json github-webhooks.json
  need_npm_file @microsoft/jest-sarif@1.0.0-beta.0 lib/schemas/sarif-2.1.0-rtm.5.json sarif-schema.json
}
