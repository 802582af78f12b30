# What is loaded into each process of a user's build. It needs nothing but the C library.
$(PLUGINS)/build-watcher.so: tune/program/watcher/watcher.c tune/program/watcher/watcher.h $(BUILD)/config.mk
	@mkdir -p $(@D)
	@echo "CC $@"
	@$(COMPILE) -MF /dev/null -shared -fPIC $(LDFLAGS) $< -ldl -o $@

all: $(PLUGINS)/build-watcher.so
