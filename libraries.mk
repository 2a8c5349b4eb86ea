# The libraries of the codec module.
CODEC_LIBS ?= -lpng -ljpeg -lisal -lz
