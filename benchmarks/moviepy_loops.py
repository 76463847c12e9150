"""MoviePy's search for loops, on frames 150 pixels wide as in its own examples."""

import sys

from moviepy import VideoFileClip
from moviepy.video.tools.cuts import FramesMatches

if __name__ == "__main__":
    FramesMatches.from_clip(VideoFileClip(sys.argv[1], audio=False).resized(width=150), 5, 3, logger=None)
