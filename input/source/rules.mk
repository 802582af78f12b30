# The plug-in that reads C++. It takes libclang's headers to build, and opens the library when it runs.
AST_READER_OBJECTS := $(patsubst %.c,$(BUILD)/shared/%.o,$(wildcard input/source/libclang/*.c))
$(AST_READER_OBJECTS): private override CPPFLAGS += $(LIBCLANG_CFLAGS)

$(PLUGINS)/ast-reader.so: $(AST_READER_OBJECTS)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) -shared -Wl,--no-undefined $(call RPATH,..) $(LDFLAGS) $^ $(GLIB_LIBS) -ldl -o $@

all: $(if $(HAVE_LIBCLANG),$(PLUGINS)/ast-reader.so)

-include $(AST_READER_OBJECTS:.o=.d)
