"""Videos, through PyAV. Frames are reached by seeking, so a long film costs no more than a clip."""

import errno
import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type as SideData
from av.stream import Disposition

from indexer.photos import colour
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.formats.reader import Contents, Pixels, Reader, Size
from indexer.photos.metadata import video_tags

_MAX_FRAME_PIXELS = 80_000_000
_OPTIONS = {
    # Some other formats, such as playlists, would open further files and addresses.
    "format_whitelist": "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,dv,ogg,mxf,rm",
    "export_xmp": "1",
}
_ORIENTATIONS = {
    (1, 0, 0, 1): 1, (-1, 0, 0, 1): 2, (-1, 0, 0, -1): 3, (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5, (0, 1, -1, 0): 6, (0, -1, -1, 0): 7, (0, -1, 1, 0): 8,
}  # fmt: skip
"""EXIF's flag, by the signs of the four turning entries of the display matrix."""

_MOST_FRAMES = 4
_SECONDS_A_FRAME = 2
_FINGERPRINT_SEEKS = 4
_MOST_SKIPPED = 600
"""Packets. A seek in a container with no index lands between keyframes."""
_MOST_HELD_BACK = 32
"""Packets that a decoder may take in before it gives a frame."""
_CATCH_UP_PIXELS = 30_000_000
"""Decoded after a keyframe in order to get nearer to the moment wanted: 15 frames of 1080p."""


class VideoReader(Reader):
    def inspect(self) -> Contents:
        with self._opened() as track:
            frame = track.first_frame()
            return Contents(
                self.format,
                track.size(frame),
                picture=[],
                blocks=video_tags.blocks(track.tags, track.opening, self.source, self.file_name),
                orientation=_orientation(frame),
                duration=track.duration,
                fingerprint=track.fingerprint(),
            )

    def size(self) -> Size:
        with self._opened() as track:
            return track.coded_size

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        (first,) = islice(self.frames(enough), 1)
        return first

    def frames(self, enough: Callable[[Size], Size]) -> Iterator[Pixels]:
        with self._opened() as track:
            for frame in track.frames():
                width, height = enough(track.size(frame))
                image = frame.to_image(width=width, height=height, interpolation="AREA")
                if track.curve in (colour.HLG, colour.PQ):
                    image = colour.from_hdr(image, track.curve)
                yield Pixels(image, _orientation(frame))

    @contextmanager
    def _opened(self) -> Iterator["_Track"]:
        self.source.stream.seek(0)
        # Through a Python stream, PyAV prints a traceback for each bad seek in a damaged file.
        source = f"file:{self.file_name}" if self.file_name else self.source.stream
        try:
            with av.open(
                source, "r", container_options=_OPTIONS, metadata_errors="replace"
            ) as file:
                yield _Track(file)
        except av.FFmpegError as error:
            if error.errno == errno.EIO:  # As from a failing drive, so it is tried again.
                raise
            raise UnreadablePhoto("a damaged, incomplete or unusual video") from error


class _Track:
    """The picture track of an open file."""

    def __init__(self, file: InputContainer) -> None:
        tracks = [s for s in file.streams.video if Disposition.attached_pic not in s.disposition]
        if not tracks:
            raise UnreadablePhoto("the file holds no picture")
        self._file, self._stream = file, tracks[0]
        if (codec := self._stream.codec_context) is None:
            raise UnreadablePhoto("a video in an unknown codec")
        codec.thread_count, codec.options = 1, {"max_pixels": str(_MAX_FRAME_PIXELS)}
        self.curve = codec.color_trc
        self.coded_size = codec.width, codec.height
        self._unit = float(self._stream.time_base or 1)
        self._start = self._stream.start_time or 0
        self.tags = {name.lower(): value for name, value in file.metadata.items()}
        self.duration = max(0, file.duration or 0) / av.time_base
        """In seconds, or 0 if the file does not say."""
        self.opening = self._coded_frames(8)

    def fingerprint(self) -> int:
        """Return a signed, non-zero hash of samples of the coded frames, and of no metadata."""
        digest = hashlib.sha256(f"{self.duration:.1f}".encode() + self.opening)
        for step in range(1, _FINGERPRINT_SEEKS + 1):
            with suppress(av.FFmpegError):
                self._seek(self.duration * step / _FINGERPRINT_SEEKS)
                digest.update(self._coded_frames(2))
        return int.from_bytes(digest.digest()[:8], signed=True) or 1

    def frames(self) -> Iterator[av.VideoFrame]:
        """Yield one to four frames, from near the middles of equal parts of the video."""
        count = max(1, min(_MOST_FRAMES, math.ceil(self.duration / _SECONDS_A_FRAME)))
        seen, part = set(), self.duration / count
        for index in range(count):
            frame = self._frame_near((index + 0.5) * part, earliest=index * part)
            if frame and frame.pts not in seen:
                seen.add(frame.pts)
                yield frame
        if not seen:
            yield self.first_frame()

    def first_frame(self) -> av.VideoFrame:
        # A container with no index finds its first keyframe only from before the start.
        if frame := self._frame_near(-1, -math.inf) or self._frame_near(0, -math.inf):
            return frame
        raise UnreadablePhoto("a damaged or incomplete video")

    def size(self, frame: av.VideoFrame) -> Size:
        """Return the frame's size in square pixels, before it is turned upright."""
        aspect = self._stream.sample_aspect_ratio
        stretch = aspect if aspect and 0.25 <= aspect <= 4 else 1
        return max(1, round(frame.width * stretch)), frame.height

    def _frame_near(self, seconds: float, earliest: float) -> av.VideoFrame | None:
        """Return the keyframe before this time, or a frame after it if that one is too early."""
        found, decoded = None, 0
        with suppress(av.FFmpegError):
            self._seek(seconds)
            for packet in islice(self._file.demux(self._stream), _MOST_SKIPPED):
                if not decoded and packet.size and not packet.is_keyframe:
                    continue
                decoded += 1
                for found in packet.decode():
                    early = found.pts is not None and self._time(found.pts) < earliest
                    if not early or decoded * found.width * found.height >= _CATCH_UP_PIXELS:
                        return found
                if not found and decoded > _MOST_HELD_BACK:
                    break
        return found

    def _seek(self, seconds: float) -> None:
        self._file.seek(self._start + int(seconds / self._unit), stream=self._stream)

    def _time(self, pts: int) -> float:
        return (pts - self._start) * self._unit

    def _coded_frames(self, count: int) -> bytes:
        return b"".join(map(bytes, islice(self._file.demux(self._stream), count)))


def _orientation(frame: av.VideoFrame) -> int:
    if (matrix := frame.side_data.get(SideData.DISPLAYMATRIX)) is None:
        return 1
    signs = np.sign(np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]])
    return _ORIENTATIONS.get(tuple(signs.tolist()), 1)
