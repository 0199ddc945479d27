"""The SigLIP 2 embedding, which places photos and words in one space."""

import os

# Unless told otherwise before they load, onnxruntime and huggingface_hub report to their makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# A download over plain HTTP counts its bytes on the calling thread, so it can be cancelled.
os.environ["HF_HUB_DISABLE_XET"] = "1"
