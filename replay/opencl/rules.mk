# OpenCL's runner, and the layers of record and exec. The loader loads a layer, which does not link it.
.PHONY: opencl
opencl: all

opencl_objects = $(patsubst %.c,$(BUILD)/shared/%.o,replay/opencl/status.c $(wildcard $(1:%=replay/opencl/%/*.c)))
$(call opencl_objects,*): private override CPPFLAGS += $(OPENCL_CFLAGS)

OPENCL_PLUGINS := $(addprefix $(PLUGINS)/opencl-,runner.so recorder.so exec.so)
$(PLUGINS)/opencl-runner.so: private TOOLKIT = $(OPENCL_LIBS)
$(PLUGINS)/opencl-runner.so: $(call opencl_objects,runner)
$(PLUGINS)/opencl-recorder.so: $(call opencl_objects,layer recorder)
$(PLUGINS)/opencl-exec.so: $(call opencl_objects,layer exec)
$(OPENCL_PLUGINS): $(BUILD)/libshared.a
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) -shared -Wl,--no-undefined,--as-needed,-z,nodelete,-Bsymbolic $(call RPATH,..) $(LDFLAGS) \
	    $(filter %.o,$^) $(filter %.a,$^) $(TOOLKIT) $(GLIB_LIBS) $(PACKAGE_LIBS) -lm -o $@

all: $(if $(HAVE_OPENCL),$(OPENCL_PLUGINS))

# Programs for the tests to record, built as a user would build them.
OPENCL_SUBJECTS := $(addprefix $(BUILD)/mocks/,opencl-subject force-opencl real-opencl module-opencl exec-opencl \
    nan-opencl)
$(BUILD)/mocks/module-opencl: tests/rewrite/module_opencl.c rewrite/control.h
$(BUILD)/mocks/exec-opencl: $(wildcard tests/replay/exec/*.[ch])
$(BUILD)/mocks/nan-opencl: tests/replay/nan/program.c
$(BUILD)/mocks/real-opencl: tests/replay/real/program.c
$(BUILD)/mocks/opencl-subject: tests/replay/opencl_subject.c
$(BUILD)/mocks/force-opencl: examples/hacc/force_opencl.c examples/hacc/particles.h
$(OPENCL_SUBJECTS): $(BUILD)/config.mk
	@mkdir -p $(@D)
	@$(COMPILE) -MF /dev/null $(OPENCL_CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(OPENCL_LIBS) $(GLIB_LIBS) -lm -o $@

test: $(if $(HAVE_OPENCL),$(OPENCL_SUBJECTS))

-include $(wildcard $(BUILD)/shared/replay/opencl/*/*.d)
