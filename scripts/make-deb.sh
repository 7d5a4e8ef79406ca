#!/usr/bin/env bash
# Builds a Debian package for the PostgreSQL that PG_CONFIG names. Usage: make-deb.sh VERSION FOLDER
set -euo pipefail
umask 022

version=$1
mkdir -p "$2"
folder=$(realpath "$2")
bindir=$("$PG_CONFIG" --bindir)
if [[ ! $bindir =~ ^/usr/lib/postgresql/([0-9]+)/bin$ ]]; then
  echo "A package needs Debian's layout, and this PostgreSQL is in $bindir." >&2
  exit 1
fi
major=${BASH_REMATCH[1]}
package=postgresql-$major-epicenter
architecture=$(dpkg --print-architecture)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/$package
make -s install PG_CONFIG="$PG_CONFIG" DESTDIR="$tree"
install -D -m 644 LICENSE "$tree/usr/share/doc/$package/copyright"
cp -r --no-preserve=mode README.md CHANGELOG.md docs "$tree/usr/share/doc/$package/"

cd "$work"
mkdir "$tree/DEBIAN"
binaries=("$tree$("$PG_CONFIG" --pkglibdir)/pg_epicenter.so" "$tree$bindir/epicenter")
strip --strip-unneeded "${binaries[@]}"
touch debian/control # dpkg-shlibdeps insists on one.
libraries=$(dpkg-shlibdeps -O --warnings=0 "${binaries[@]}")

cat >"$tree/DEBIAN/control" <<END
Package: $package
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The pg_epicenter authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$tree" | cut -f 1)
Depends: postgresql-$major, ${libraries#shlibs:Depends=}
Section: database
Priority: optional
Description: turns an alert storm into one incident, using data lineage
 The pg_epicenter extension for PostgreSQL $major, and the epicenter command.
END

# Packages for several major versions can be installed together; the newest provides the command.
cat >"$tree/DEBIAN/postinst" <<END
#!/bin/sh
set -e
update-alternatives --install /usr/bin/epicenter epicenter $bindir/epicenter $major
END
cat >"$tree/DEBIAN/prerm" <<END
#!/bin/sh
set -e
[ "\$1" = upgrade ] || update-alternatives --remove epicenter $bindir/epicenter
END
chmod 755 "$tree/DEBIAN/postinst" "$tree/DEBIAN/prerm"

dpkg-deb --root-owner-group --build "$tree" "$folder/${package}_${version}_$architecture.deb"
