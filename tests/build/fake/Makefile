include config.mk
top = '$(DESTDIR)$(prefix)'

all: src/backend/postgres src/bin/initdb src/pl/plpgsql/plpgsql.so

%.o: %.c
	echo $(<F) >>$(NOTES)
	$(CC) $(CFLAGS) $(COPT) -Isrc/include -MMD -MP -c $< -o $@

src/common/libcommon.a: src/common/common.o
	rm -f $@
	ar rcs $@ $^

src/backend/postgres: src/backend/main.o src/common/libcommon.a
	$(CC) $^ -o $@

# As in PostgreSQL, a client does not depend on the libraries that it links.
src/bin/initdb: src/bin/initdb.o | src/common/libcommon.a
	$(CC) $< src/common/libcommon.a -o $@

src/pl/plpgsql/plpgsql.so: src/common/common.o
	$(CC) -shared -o $@ $^

install: all
	mkdir -p $(top)/bin $(top)/lib $(top)/share/extension $(top)/include
	cp src/backend/postgres src/bin/initdb $(top)/bin
	install src/bin/pg_config $(top)/bin
	cp src/makefiles/pgxs.mk src/pl/plpgsql/plpgsql.so $(top)/lib
	cp src/pl/plpgsql/plpgsql.control $(top)/share/extension
	touch $(top)/share/postgres.bki
	printf '\n#$(or $(ASSERT),undef) USE_ASSERT_CHECKING\n' >$(top)/include/pg_config.h

-include $(wildcard src/*/*.d)
