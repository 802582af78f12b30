# What is preloaded into a user's program to watch its files. It needs only the C library.

$(PLUGINS)/sandbox.so: $(wildcard study/program/preload/*.[ch]) $(BUILD)/config.mk
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(HIDDEN) -shared \
	    -Wl,-z,defs,-z,now,-Bsymbolic $(LDFLAGS) $(filter %.c,$^) -ldl -o $@

all: $(PLUGINS)/sandbox.so
