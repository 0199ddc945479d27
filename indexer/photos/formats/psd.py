"""Photoshop's PSD and PSB, shown by the flattened picture that follows the layers.

Pillow reads neither PSB nor the 16 and 32 bits a channel in which photos are retouched.
"""

from collections.abc import Callable

import numpy as np

from indexer.photos import colour
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.formats.reader import Contents, Pixels, Reader, Size, check_size
from indexer.photos.metadata import iptc
from indexer.photos.metadata.embedded import Block

_MODES = {1: "L", 3: "RGB", 4: "CMYK", 8: "L", 9: "LAB"}
_SAMPLES = {8: "u1", 16: ">u2", 32: ">f4"}
_BLOCKS = {iptc.PHOTOSHOP_RESOURCE: "iptc", 0x0422: "exif", 0x0424: "xmp"}
_COLOUR_PROFILE = 0x040F
_PACKBITS = 1


class PsdReader(Reader):
    def inspect(self) -> Contents:
        resources, start = self._sections()
        blocks: list[Block] = [(kind, resources.get(number)) for number, kind in _BLOCKS.items()]
        picture = [(start, self.source.size - start)]
        compressed = self.source.unpack(">H", start) != (0,)
        # Photoshop stores the pixels upright, whatever flag it has kept.
        return Contents(self.format, self._size(), picture, blocks, compressed, orientation=1)

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        from imagecodecs import packbits_decode

        (width, height), (resources, start) = self._size(), self._sections()
        version, channels, depth, number = self.source.unpack(">H6xH8xHH", 4)
        (compression,) = self.source.unpack(">H", start)
        if number not in _MODES or depth not in _SAMPLES or compression > _PACKBITS:
            raise UnreadablePhoto("a damaged or unusual Photoshop file")
        mode, start = _MODES[number], start + 2
        rows = len(mode) * height  # Further channels are masks.
        if compression == _PACKBITS:
            lengths = self.source.at(start, channels * height * 2 * version)
            length = int(np.frombuffer(lengths, f">u{2 * version}", rows).sum())
            data = packbits_decode(self.source.at(start + len(lengths), length))
        else:
            data = self.source.at(start, rows * width * depth // 8)
        planes = np.frombuffer(data, _SAMPLES[depth]).reshape(len(mode), height, width)
        image = colour.from_planes(planes, mode, inverted=mode == "CMYK")
        image.info["icc_profile"] = resources.get(_COLOUR_PROFILE)
        return Pixels(image)

    def _size(self) -> Size:
        height, width = self.source.unpack(">II", 14)
        check_size(width, height)
        return width, height

    def _sections(self) -> tuple[dict[int, bytes], int]:
        """Return the image resources by number, and the offset of the flattened picture."""
        source = self.source
        start = 30 + source.unpack(">I", 26)[0]
        (length,) = source.unpack(">I", start)
        found = iptc.resources(source.at(start + 4, length), 0)
        layers, width = start + 4 + length, 4 * source.unpack(">H", 4)[0]
        picture = layers + width + int.from_bytes(source.at(layers, width))
        return {number: data for number, _, data in found}, picture
