# Turns the headers of common/policy/lookup/ into one string literal for each line.
/^#pragma once/d
/^#include "/d
s/[\\"]/\\&/g
s/.*/"&\\n",/
