#!/bin/sh
# Puts real pictures in $BERTH_BENCH_DATA/pictures/<set>/<kind>/, unless they are there. They come
# from Debian's wallpaper packages; the kinds that those lack are converted from them with libvips.
# Tune on the set "tune" only, so that "report" stays unseen.
set -eu

pictures=$BERTH_BENCH_DATA/pictures
[ ! -d "$pictures" ] || exit 0
work=$BERTH_BENCH_DATA/pictures.partial
rm -rf "$work"
mkdir -p "$work/packages"
cd "$work/packages"
echo "  fetching wallpapers" >&2
apt-get download -qq desktop-base gnome-backgrounds mate-backgrounds plasma-workspace-wallpapers \
    2>/dev/null
for package in *.deb; do dpkg-deb -x "$package" .; done
cd usr/share
mate=backgrounds/mate

plasma() { echo "wallpapers/$1/contents/images/$2"; }

# place KIND NAME: the path that a picture gets.
place() {
    mkdir -p "$work/$set/$1"
    echo "$work/$set/$1/$2"
}

# take KIND FILE...
take() {
    kind=$1
    shift
    for file in "$@"; do
        cp "$file" "$(place "$kind" "$(echo "$file" | sed 's|/contents/images||; s|.*/\(.*\)/|\1-|')")"
    done
}

# convert KIND FILE NAME WIDTH HEIGHT
convert() {
    vips thumbnail "$2" "$(place "$1" "$3")" "$4" --height "$5" --crop centre
}

# derive PHOTO DRAWING
derive() {
    convert dense-png "$1" 'photo-4k.png[filter=all]' 3840 2160
    convert light-png "$2" 'palette.png[palette,dither=0,effort=1]' 2048 2048
    vips relational_const "$2" "$work/packages/mask.v" more 100
    vips extract_band "$work/packages/mask.v" "$(place light-png mask.png)" 1
    vips colourspace "$1" "$work/packages/deep.v" rgb16
    vips resize "$work/packages/deep.v" "$(place deep-png 'photo.png[filter=all]')" 0.4
    convert interlaced-png "$1" 'photo.png[filter=all,interlace]' 2048 1024
    convert interlaced-png "$2" 'drawing.png[filter=all,interlace]' 1024 1024
    convert odd-png "$1" 'photo.png[filter=all]' 2047 1023
    convert odd-png "$2" 'drawing.png[filter=all]' 1001 777
    convert icon-png "$1" 'photo.png[filter=all,strip]' 32 32
    convert icon-png "$2" 'drawing.png[filter=all,strip]' 32 32
    convert webp "$2" 'lossless.webp[lossless,effort=2]' 2048 1024
    convert huge "$1" 'photo.png[filter=all]' 4096 4096
    convert huge "$1" 'photo.jpg[Q=90]' 4096 4096
    convert 4k "$1" 'photo.jpg[Q=90]' 3840 2160
    cp "$work/$set/dense-png/photo-4k.png" "$(place 4k photo.png)"
    cp "$2" "$(place 4k drawing.png)"
}

set=tune
take dense-png "$(plasma Canopee 3840x2160.png)" "$(plasma Cluster 3840x2160.png)" \
    "$(plasma Patak 1080x1920.png)"
take light-png $mate/abstract/Flow.png $mate/abstract/Silk.png plymouth/themes/joy/background.png
take icon-png icons/hicolor/32x32/emblems/emblem-debian.png
take baseline-jpeg $mate/nature/Garden.jpg $mate/nature/RainDrops.jpg \
    "$(plasma Path 2560x1600.jpg)" "$(plasma Shell 5120x2880.jpg)"
take progressive-jpeg $mate/abstract/Elephants.jpg "$(plasma Autumn 2560x1600.jpg)"
take webp backgrounds/gnome/wood-l.webp backgrounds/gnome/grid-d.webp
derive $mate/abstract/Elephants_5640x3172.jpg "$(plasma Cascade 3840x2160.png)"

set=report
take dense-png "$(plasma Patak 5120x2880.png)" "$(plasma Kokkini 3840x2160.png)" \
    $mate/abstract/Gulp.png $mate/desktop/Ubuntu-Mate-Cold-no-logo.png
take light-png $mate/abstract/Waves.png $mate/abstract/Arc-Colors-Transparent-Wallpaper.png \
    "$(plasma FlyingKonqui 2560x1600.png)" desktop-base/emerald-theme/grub/grub-16x9.png
take icon-png icons/hicolor/32x32/emblems/emblem-debian-white.png
take baseline-jpeg $mate/nature/LadyBird.jpg $mate/nature/Blinds.jpg \
    "$(plasma EveningGlow 2560x1600.jpg)" "$(plasma SafeLanding 5120x2880.jpg)"
take progressive-jpeg "$(plasma ColorfulCups 2560x1600.jpg)" "$(plasma Volna 5120x2880.jpg)"
take webp backgrounds/gnome/truchet-l.webp backgrounds/gnome/licorice-d.webp
derive "$(plasma SafeLanding 5120x2880.jpg)" "$(plasma Opal 3840x2160.png)"

cd "$BERTH_BENCH_DATA"
rm -r "$work/packages"
mv "$work" "$pictures"
