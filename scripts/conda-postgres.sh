#!/usr/bin/env bash
# Installs a major version of PostgreSQL from conda-forge under build/, and prints the path of its pg_config.
set -euo pipefail

major=${1:?usage: conda-postgres.sh MAJOR}
prefix=$(cd "$(dirname "$0")/.." && pwd)/build/conda/$major

if [[ ! -x $prefix/bin/pg_config ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "PostgreSQL $major comes from conda-forge, which needs micromamba. Or set PG_CONFIG to one you have." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "postgresql=$major" >&2
fi
echo "$prefix/bin/pg_config"
