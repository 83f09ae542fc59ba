"""From streams of stamped messages to episodes, the same for bags and for live topics."""
