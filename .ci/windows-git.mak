# How .ci/windows builds git: quickly, and without what only networks and other languages need.
CC = x86_64-w64-mingw32-gcc
AR = x86_64-w64-mingw32-ar
RC = x86_64-w64-mingw32-windres -O coff
CFLAGS = -O0 -w -pipe
LDFLAGS = -static -s
NO_CURL = 1
NO_EXPAT = 1
NO_GETTEXT = 1
NO_ICONV = 1
NO_OPENSSL = 1
NEEDS_LIBICONV =
USE_LIBPCRE =
USE_NED_ALLOCATOR =
COMPUTE_HEADER_DEPENDENCIES = no

# Reading Windows's headers is most of the time, so it is done once for git's own files.
OWN = $(filter-out compat/% sha1dc/% reftable/% xdiff/%,$(LIB_OBJS) $(BUILTIN_OBJS))
git-compat-util.h.gch:
	$(CC) $(ALL_CFLAGS) -o $@ git-compat-util.h
%.o: CFLAGS += $(if $(filter $@,$(OWN)),-include git-compat-util.h)
