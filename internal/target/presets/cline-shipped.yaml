# Cline as shipped. It is the same as cline, which switches nothing off.
name: cline-shipped
extends: cline
