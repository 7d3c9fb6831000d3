"""SFace (Zhong et al. 2021), the pretrained embedder."""
