"""YuNet (Wu et al. 2023), the pretrained detector."""
