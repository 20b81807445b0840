"""Clips, encoded frame by frame straight to disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, Protocol

import av
import cv2
import numpy as np
from PIL import Image

from arcade_dqn.envs.live import SOUND_RATE
from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import atomic_file

MP4_WIDTH, GIF_WIDTH = 640, 480
WORST_COLOUR_ERROR = 12
FASTEST_GIF = 30  # frames a second; browsers slow down GIFs that ask for much more


class Video(Protocol):
    def add(self, screen: np.ndarray, sound: np.ndarray | None) -> None: ...


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in (".mp4", ".gif"):
        raise ArcadeError(f"Can't write a clip as '{path.name}'. End its name in .mp4 or .gif.")


@contextmanager
def open_video(path: Path, frames_a_second: float, aspect: float, with_sound: bool) -> Iterator[Video]:
    check_video_name(path)
    kind = path.suffix[1:].lower()
    with atomic_file(path) as file, av.open(file, "w", format=kind) as container:
        picture = container, frames_a_second, aspect
        yield _Gif(*picture) if kind == "gif" else _Mp4(*picture, with_sound)
        for stream in container.streams:
            container.mux(stream.encode(None))  # type: ignore[attr-defined]


def _video_stream(container: Any, codec: str, rate: float, width: int, aspect: float, pixels: str) -> Any:
    stream = container.add_stream(codec, rate=Fraction(rate).limit_denominator(100))
    encoder = stream.codec_context
    encoder.width, encoder.height, encoder.pix_fmt = width, round(width / aspect / 2) * 2, pixels
    return stream


class _Mp4:
    """H.264 and AAC, which every browser plays."""

    def __init__(self, container: Any, rate: float, aspect: float, with_sound: bool) -> None:
        self._container = container
        self._video = _video_stream(container, "libx264", rate, MP4_WIDTH, aspect, "yuv420p")
        self._video.codec_context.options = {"preset": "ultrafast", "crf": "18"}
        self._audio = container.add_stream("aac", rate=44_100, layout="mono") if with_sound else None
        self._samples_a_frame = SOUND_RATE / rate
        self._frames = self._samples = 0

    def add(self, screen: np.ndarray, sound: np.ndarray | None) -> None:
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(screen), format="rgb24")
        frame = frame.reformat(MP4_WIDTH, self._video.codec_context.height, "yuv420p", interpolation="POINT")
        frame.pts = self._frames
        self._frames += 1
        self._container.mux(self._video.encode(frame))
        if self._audio and sound is not None:
            # The emulator makes a little less sound than a frame lasts; stretched, it stays in step.
            count = round(self._frames * self._samples_a_frame) - self._samples
            samples = av.AudioFrame.from_ndarray(
                sound[None, np.arange(count) * len(sound) // count], "u8", "mono"
            )
            samples.sample_rate, samples.pts = SOUND_RATE, self._samples
            self._samples += count
            self._container.mux(self._audio.encode(samples))


class _Gif:
    """The palette changes only when a new colour needs it. Between changes, only motion is stored."""

    def __init__(self, container: Any, rate: float, aspect: float) -> None:
        self._container, self._every = container, max(1, round(rate / FASTEST_GIF))
        self._video = _video_stream(container, "gif", rate / self._every, GIF_WIDTH, aspect, "pal8")
        self._screens: list[np.ndarray] = []
        self._palette, self._frames = Image.new("RGB", (1, 1)).quantize(), 0

    def add(self, screen: np.ndarray, sound: np.ndarray | None) -> None:
        self._screens.append(screen)
        if len(self._screens) < self._every:
            return
        # Many games draw a thing on every second frame only. The eye blends them, and so must a slower clip.
        blend, self._screens = np.mean(self._screens, axis=0, dtype=np.float32).round().astype(np.uint8), []
        indexed = Image.fromarray(blend).quantize(palette=self._palette, dither=Image.Dither.NONE)
        if cv2.absdiff(np.asarray(indexed.convert("RGB")), blend).max() > WORST_COLOUR_ERROR:
            self._palette = self._palette_for(blend)
            indexed = Image.fromarray(blend).quantize(palette=self._palette, dither=Image.Dither.NONE)
        rgb = np.reshape(self._palette.getpalette() or [], (-1, 3))[:255]
        palette = np.zeros((256, 4), np.uint8)
        palette[: len(rgb), 0], palette[: len(rgb), 1:] = 255, rgb  # alpha, red, green, blue
        size = GIF_WIDTH, self._video.codec_context.height
        picture = np.array(indexed.resize(size, Image.Resampling.NEAREST))
        frame = av.VideoFrame.from_ndarray((picture, palette), format="pal8")  # type: ignore[arg-type]
        frame.pts, self._frames = self._frames, self._frames + 1
        self._container.mux(self._video.encode(frame))

    def _palette_for(self, picture: np.ndarray) -> Image.Image:
        """With the blends of a plain picture's colours too, since motion will soon make them."""
        own = np.reshape([colour for _, colour in Image.fromarray(picture).getcolors(20) or []], (-1, 3))
        known, blends = np.reshape(self._palette.getpalette() or [], (-1, 3)), (own[:, None] + own) / 2
        colours = np.vstack([known, blends.reshape(-1, 3), picture.reshape(-1, 3)]).astype(np.uint8)
        # The last entry stays transparent, for pixels that have not changed.
        return Image.fromarray(colours[None]).quantize(255, Image.Quantize.MAXCOVERAGE)
