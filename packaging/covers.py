"""Takes the pictures on the shelf again: `python packaging/covers.py`."""

from PIL import Image

from arcade_dqn import paths
from arcade_dqn.envs.shelf import OWN, shelf
from arcade_dqn.play.covers import Photographer

for listed in shelf():
    if listed.section != OWN:
        picture = Image.fromarray(Photographer().take(listed.id))
        picture.thumbnail((480, 360))
        picture.quantize(64).save(paths.bundled("assets") / "covers" / f"{listed.name}.png", optimize=True)
