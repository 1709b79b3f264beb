# Writes NAME.c, which holds the bytes of FILE and a zero.

file(READ ${FILE} digits HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
file(WRITE ${NAME}.c "const unsigned char ${NAME}[] = \"${bytes}\";\n")
