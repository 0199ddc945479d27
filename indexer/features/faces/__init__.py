"""Faces: finding them with YuNet, and describing each with SFace."""
