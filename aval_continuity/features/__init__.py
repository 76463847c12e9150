"""Arrays to arrays: what can be measured on reduced frames. Nothing here decides anything.

An **image** is (rows, columns, 4) float32: sRGB values from 0 to 1, multiplied by alpha, and then alpha.
That is how a browser blends, and on that scale equal differences are about equally visible.
"""
