// A server built against an old C library, as conda's 18 is, asks for this header, which glibc has dropped.
#include <locale.h>
