"""The built-in stylist: stated, model-labelled rules over what pretrained CLIP sees. It learns nothing."""
