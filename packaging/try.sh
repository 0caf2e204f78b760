#!/bin/sh
# Installs the archive and then the Debian package in a bare Debian root, and uses each as an ordinary user.
# Usage, as root and in namespaces of its own: try.sh ROOT ARCHIVE DEB
set -eu
root=$1

use='set -eu
cd "$(mktemp -d)"
for demo in deep-attack lift survey; do sortie demo $demo | grep ": achieved"; done
sortie demo --terrain /opt/utm.tif | grep ": achieved"
sortie terrain viewshed --terrain /opt/utm.tif --at 36.6,-84.2 --radius 2km --out seen.tif
sortie demo --print > mine.xml
sortie batch mine.xml --seeds 1..2 --out study
sortie batch --out study --fly 2 | grep ": achieved"
sortie edit --web 127.0.0.1:8642 &
for _ in $(seq 100); do { exec 3<>/dev/tcp/127.0.0.1/8642; } 2>/dev/null && break; sleep 0.1; done
printf "GET / HTTP/1.0\r\nhost: localhost\r\n\r\n" >&3
grep "<title>Sortie" <&3
kill $!
wait $!'
as_a_user() {
    unshare --net sh -c 'ip link set lo up && exec "$@"' - \
        chroot --userspec=65534:65534 "$root" env -i PATH=/usr/local/bin:/usr/bin:/bin bash -c "$use"
}

mount -t proc proc "$root/proc"
gdalwarp -q -overwrite -t_srs EPSG:32616 -r bilinear -dstnodata -32768 terrain/data/jacksboro.tif "$root/opt/utm.tif"

echo "The archive, with no GDAL installed"
if chroot "$root" ldconfig -p | grep -E 'libgdal|libproj'; then exit 1; fi
# Through a link and from a path with a space, as a user might have it.
mkdir "$root/opt/some where"
tar -xf "$2" -C "$root/opt/some where" --strip-components 1
ln -s "/opt/some where/bin/sortie" "$root/usr/local/bin/sortie"
as_a_user
rm "$root/usr/local/bin/sortie"

echo "The Debian package"
cp "$3" "$root/opt/sortie.deb"
chroot "$root" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /opt/sortie.deb >/dev/null
as_a_user
echo "Both work"
