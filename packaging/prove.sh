#!/usr/bin/env bash
# Installs the .deb in a clean Debian root without Python. An ordinary user then starts it through its
# .desktop file under Xvfb, and watches, plays and trains. Screenshots go to build/proof.
# Run as root, after build.py. Needs debootstrap, Xvfb, xdotool and ImageMagick. MIRROR is optional.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD/build/root shots=$PWD/build/proof app=io.github.arcade_dqn.ArcadeDQN

if [ ! -x "$root/usr/bin/gio" ]; then
  debootstrap --variant=minbase --include=libglib2.0-bin bookworm "$root" ${MIRROR:+"$MIRROR"}
  chroot "$root" useradd --create-home player
fi
mkdir -p "$shots" "$root/tmp/.X11-unix"
cp dist/*.deb "$root/tmp/app.deb"
rm -rf "$root/home/player/.local" "$root/home/player/.config"
mount -t proc proc "$root/proc"
trap 'kill ${server:-} || true; sleep 1; umount "$root/proc"' EXIT
chroot "$root" sh -c 'apt-get update -qq && apt-get install -y -qq --reinstall /tmp/app.deb' >/dev/null
if chroot "$root" sh -c 'command -v python3 || command -v python'; then exit 1; fi

export DISPLAY=:77
Xvfb $DISPLAY -ac -noreset -screen 0 1440x900x24 & server=$!
sleep 2
shot() { import -window root "$shots/$1.png"; }
keys() { xdotool key --delay 250 "$@"; }

started=$(date +%s%3N)
chroot --userspec=player:player "$root" env -i HOME=/home/player PATH=/usr/bin DISPLAY=$DISPLAY \
  gio launch /usr/share/applications/$app.desktop
until import -window root -crop 1x1+180+370 -depth 8 txt: | grep -q FFC857; do # the gold of the first button
  sleep 0.05
  [ $(($(date +%s%3N) - started)) -lt 60000 ]
done
echo "The menu was up after $(($(date +%s%3N) - started)) ms."
sleep 1; shot 1-menu
xdotool search --onlyvisible --class $app windowfocus
keys Down Return; sleep 12; shot 2-watch
keys Escape Up Return Return; sleep 5; xdotool keydown Up sleep 0.3 keyup Up; shot 3-play
keys Escape Escape Escape Down Down Return Return; sleep 35; shot 4-train
keys Return; sleep 10; keys Return; sleep 3; shot 5-result
keys Escape Escape Escape Return; sleep 3

tail -n 1 "$root"/home/player/.local/share/arcade-dqn/runs/*/metrics.jsonl | grep '"state":"stopped"'
ls "$root"/home/player/.local/share/arcade-dqn/runs/*/scores.png
if pgrep -x arcade-dqn; then exit 1; fi
echo "It watched, played, trained and quit."
