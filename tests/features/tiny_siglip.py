"""A model folder with SigLIP's layout and small random weights, which builds in a moment."""

import io
import json

import numpy as np
import sentencepiece
from safetensors.numpy import save_file

from indexer.features.embedding.samples import PHRASES

WIDTH, VOCABULARY = 64, 80


def write_model(folder, seed=0):
    rng = np.random.default_rng(seed)
    tensors = {}

    def layer(name, *shape):
        noise = rng.normal(size=shape)
        weight = 1 + noise / 10 if len(shape) == 1 else noise / np.sqrt(noise[0].size)
        tensors[f"{name}weight"], tensors[f"{name}bias"] = weight, rng.normal(size=shape[0]) / 10

    def mlp(name):
        layer(f"{name}.mlp.fc1.", 2 * WIDTH, WIDTH)
        layer(f"{name}.mlp.fc2.", WIDTH, 2 * WIDTH)

    for tower, tokens in ("vision_model", 196), ("text_model", 64):
        positions = rng.normal(size=(tokens, WIDTH)) / 10
        tensors[f"{tower}.embeddings.position_embedding.weight"] = positions
        for block in f"{tower}.encoder.layers.0", f"{tower}.encoder.layers.1":
            layer(f"{block}.layer_norm1.", WIDTH)
            layer(f"{block}.layer_norm2.", WIDTH)
            mlp(block)
            for part in "q", "k", "v", "out":
                layer(f"{block}.self_attn.{part}_proj.", WIDTH, WIDTH)
    layer("vision_model.embeddings.patch_embedding.", WIDTH, 3, 16, 16)
    layer("vision_model.post_layernorm.", WIDTH)
    layer("vision_model.head.attention.in_proj_", 3 * WIDTH, WIDTH)
    layer("vision_model.head.attention.out_proj.", WIDTH, WIDTH)
    layer("vision_model.head.layernorm.", WIDTH)
    mlp("vision_model.head")
    layer("text_model.final_layer_norm.", WIDTH)
    layer("text_model.head.", WIDTH, WIDTH)
    tensors["vision_model.head.probe"] = rng.normal(size=(1, 1, WIDTH))
    tensors["text_model.embeddings.token_embedding.weight"] = rng.normal(size=(VOCABULARY, WIDTH))

    folder.mkdir()
    save_file({k: v.astype(np.float32) for k, v in tensors.items()}, folder / "model.safetensors")
    tower = {"num_hidden_layers": 2, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps({"vision_config": tower, "text_config": tower}))
    tokenizer = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(PHRASES),
        model_writer=tokenizer,
        vocab_size=VOCABULARY,
        pad_id=3,
        minloglevel=2,
    )
    (folder / "tokenizer.model").write_bytes(tokenizer.getvalue())
    return folder
