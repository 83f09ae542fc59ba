"""The paper's five discriminators, which look at pairs of frames (§5.2, appendix H.1)."""
