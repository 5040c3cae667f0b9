# Trommel as an engine of search-benchmark-game. Copy this folder to engines/trommel there, and set TROMMEL to the
# path of a Trommel checkout. The game sets CORPUS.
TROMMEL ?= ../../../trommel
PROGRAM := target/release/trommel

.PHONY: clean compile index serve

clean:
	rm -rf idx target

compile: $(PROGRAM)

$(PROGRAM):
	cargo build --release --manifest-path $(TROMMEL)/Cargo.toml --package trommel-cli --target-dir target

index: idx

idx: | $(PROGRAM)
	$(PROGRAM) game index $@ < $(CORPUS)

serve: $(PROGRAM)
	@$(PROGRAM) game serve idx
