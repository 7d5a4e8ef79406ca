#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that a job needs, or prints the line that would.
# Usage: install-deps.sh build|demo|test|lint|bench|deb...
set -euo pipefail

readonly oldest_major=15

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu: install what docs/install.md lists by hand." >&2
  exit 0
fi

installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

# The major version to use: that of pg_config, else of an installed server, else the one that apt offers.
postgres_major() {
  local major
  for major in \
    "$("${PG_CONFIG:-pg_config}" --version 2>/dev/null | grep -oE '[0-9]+' | head -n 1)" \
    "$(find /usr/lib/postgresql -path '*/bin/postgres' 2>/dev/null | cut -d/ -f5 | sort -n | tail -n 1)" \
    "$(apt-cache depends postgresql 2>/dev/null | grep -oP 'Depends: postgresql-\K[0-9]+')"; do
    if ((${major:-0} >= oldest_major)); then
      echo "$major"
      return
    fi
  done
}

# Whether pg_config belongs to a whole PostgreSQL from somewhere other than apt.
foreign_postgres() {
  local bindir
  bindir=$("${PG_CONFIG:-pg_config}" --bindir 2>/dev/null) && [[ $bindir != /usr/lib/postgresql/* && -x $bindir/postgres ]]
}

# Prints a package named for PostgreSQL's major version, or one that stands in while that is unknown.
postgres_package() {
  if foreign_postgres; then return; fi
  if [[ $major ]]; then echo "${1/MAJOR/$major}"; else echo "${2:-}"; fi
}

packages_for() {
  case $1 in
    build)
      echo make g++ pkg-config libboost-dev rapidjson-dev libicu-dev libcurl4-openssl-dev
      echo libpq-dev libcpp-httplib-dev libcli11-dev libcsv-dev libssl-dev zlib1g-dev
      postgres_package postgresql-server-dev-MAJOR postgresql-server-dev-all
      ;;
    demo)
      packages_for build
      echo python3
      postgres_package postgresql-MAJOR postgresql
      ;;
    deb)
      packages_for build
      echo dpkg-dev
      ;;
    bench)
      packages_for demo
      echo python3-psycopg prometheus-alertmanager
      postgres_package postgresql-MAJOR-pgrouting
      ;;
    test)
      packages_for demo
      packages_for deb
      echo git cmake libgtest-dev libgmock-dev python3-psycopg python3-pytest python3-pytest-xdist
      echo libtap-parser-sourcehandler-pgtap-perl graphviz pgbouncer prometheus-alertmanager
      postgres_package postgresql-MAJOR-pgtap
      postgres_package postgresql-MAJOR-cron
      ;;
    lint)
      packages_for build
      echo clang-format clang-tidy shellcheck flake8 mypy cmake libgtest-dev libgmock-dev python3-psycopg
      ;;
    *)
      echo "install-deps.sh: unknown job \"$1\"; use build, demo, test, lint, bench or deb" >&2
      exit 2
      ;;
  esac
}

find_missing() {
  local job package wanted=
  major=$(postgres_major)
  for job in "$@"; do wanted+=" $(packages_for "$job")"; done
  missing=()
  for package in $(xargs -n 1 <<<"$wanted" | sort -u); do
    # Any of libcurl's three flavours will do, and they exclude each other.
    installed "${package/libcurl4-openssl-dev/libcurl4-*-dev}" || missing+=("$package")
  done
}

find_missing "$@"
((${#missing[@]})) || exit 0

as_root=()
if (($(id -u) != 0)); then
  if ! sudo -n true 2>/dev/null; then
    printf 'Some packages are missing. Install them, then try again:\n\n' >&2
    printf '  sudo apt-get update && sudo apt-get install --no-install-recommends %s\n\n' "${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo -n)
fi
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)

# One unreachable source need not stop us: the install says so if it matters.
"${apt[@]}" update || true
find_missing "$@"
if [[ ! $major ]]; then
  echo "apt offers no PostgreSQL $oldest_major or later. Add https://wiki.postgresql.org/wiki/Apt, or set PG_CONFIG." >&2
  exit 1
fi
echo "Installing ${missing[*]}"
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
