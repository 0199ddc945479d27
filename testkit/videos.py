"""Small real video files."""

import io

import av
import numpy as np

from testkit.builders import COLOURS

RATE = 5
KINDS = {
    "mp4": ("mp4", "libx264"),
    "mov": ("mov", "libx264"),
    "mkv": ("matroska", "libx264"),
    "webm": ("webm", "libvpx"),
    "mts": ("mpegts", "libx264"),
    "avi": ("avi", "mpeg4"),
    "wmv": ("asf", "wmv2"),
    "mpg": ("mpeg", "mpeg2video"),
}


def clip(ending="mp4", scenes=("red",), *, seconds=2, tags=None, seed=0, hdr=False, gop=None):
    """The bytes of a 64×48 video with a scene of each colour, and a white top left corner."""
    container, codec = KINDS[ending]
    rate = 25 if ending == "mpg" else RATE
    options = {"movflags": "use_metadata_tags"} if tags and ending in ("mp4", "mov") else {}
    if ending == "mpg":  # Or many of these tiny frames would share one time stamp.
        options["packetsize"] = "128"
    with av.open(data := io.BytesIO(), "w", format=container, options=options) as file:
        file.metadata.update(tags or {})
        stream = file.add_stream(codec, rate, width=64, height=48, gop_size=gop or rate // 2)
        stream.codec_context.thread_count = 1
        if hdr:
            stream.codec_context.color_primaries, stream.codec_context.color_trc = 9, 18
        noise = np.random.default_rng(seed).integers(0, 9, (48, 64, 1))
        for number in range(len(scenes) * seconds * rate):
            pixels = (noise + COLOURS[scenes[number // (seconds * rate)]]).astype(np.uint8)
            pixels[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return data.getvalue()


def write_clip(path, *scenes, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(clip(path.suffix[1:].lower(), scenes or ("red",), **options))
    return path


def write_looped(path, piece, times):
    """Write the video in the file `piece` several times over, without encoding it again."""
    with av.open(str(piece)) as source, av.open(str(path), "w") as film:
        track = source.streams.video[0]
        stream = film.add_stream_from_template(track)
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux(track) if p.size]
        for turn in range(times):
            for data, pts, dts, is_keyframe in packets:
                packet, shift = av.Packet(data), turn * track.duration
                packet.stream, packet.time_base = stream, track.time_base
                packet.pts, packet.dts, packet.is_keyframe = pts + shift, dts + shift, is_keyframe
                film.mux(packet)
    return path
