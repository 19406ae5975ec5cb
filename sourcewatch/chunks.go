package sourcewatch

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A chunk is a file that a bundler names by a hash. Upstream's bundler renames
// every chunk when an entry point is added, and gives the same code another
// hash when what it imports is renamed, so only the code can tell an edit.

var (
	hashedName = regexp.MustCompile(`-(\w{8})\.[cm]?js$`)
	// Many words have eight letters, but none has a digit before a letter.
	noWord = regexp.MustCompile(`\d.*[A-Za-z]`)

	importStatement = regexp.MustCompile(`(?m)^import\s*(?:([\w$\s{},*]+?)\s*from\s*)?["'](\.\.?/[^"'\s]+)["'];?\r?\n`)
	relativePath    = regexp.MustCompile(`((?:\bfrom|\bimport|\brequire)\s*\(?\s*["'])(\.\.?/[^"'\s]+)(["'])`)
)

func isChunk(file string) bool {
	folder, name := path.Split(file)
	hash := hashedName.FindStringSubmatch(name)
	return hash != nil && (path.Base(folder) == "chunks" || strings.HasPrefix(name, "chunk-") || noWord.MatchString(hash[1]))
}

// A module is a file with the names of its chunks set apart.
type module struct {
	path    string
	content []byte
	code    []byte // content without those names
	imports []chunkImport
}

type chunkImport struct {
	path string
	// clause is what an import statement takes: "{ a, b }", or nothing.
	clause string
	// inCode marks any other form, such as import("…"), which keeps its place.
	inCode bool
}

func parseModule(file string, content []byte) module {
	m := module{path: file, content: content}
	take := func(specifier []byte, i chunkImport) bool {
		if i.path = path.Join(path.Dir(file), string(specifier)); !isChunk(i.path) {
			return false
		}
		m.imports = append(m.imports, i)
		return true
	}
	m.code = importStatement.ReplaceAllFunc(content, func(statement []byte) []byte {
		if parts := importStatement.FindSubmatch(statement); take(parts[2], chunkImport{clause: string(parts[1])}) {
			return nil
		}
		return statement
	})
	// The bundler orders these by the chunks' own dependencies.
	slices.SortStableFunc(m.imports, func(a, b chunkImport) int { return cmp.Compare(a.clause, b.clause) })
	m.code = relativePath.ReplaceAllFunc(m.code, func(reference []byte) []byte {
		if parts := relativePath.FindSubmatch(reference); take(parts[2], chunkImport{inCode: true}) {
			return slices.Concat(parts[1], parts[3])
		}
		return reference
	})
	return m
}

// sameCode reports whether two modules differ only in the names of chunks. If
// so, their imports pair up in order.
func (m module) sameCode(other module) bool {
	return bytes.Equal(m.code, other.code) && slices.EqualFunc(m.imports, other.imports, func(a, b chunkImport) bool {
		return a.clause == b.clause && a.inCode == b.inCode
	})
}

// A chunkWalk compares the chunks that one watched file relies on.
type chunkWalk struct {
	old, new Revision
	// watched pairs the old and new paths of the files that have their own observation.
	watched map[[2]string]bool
	seen    map[[2]string]bool
}

// judgeRenames sets o.Mechanical, or says which import keeps it from being so.
func (w chunkWalk) judgeRenames(ctx context.Context, o *Observation, before, after []byte) error {
	renamed := isChunk(o.Path) && isChunk(o.MovedTo) && path.Dir(o.Path) == path.Dir(o.MovedTo)
	if digest(before) != o.Pinned || (o.Status != Changed && (o.Status != Moved || !renamed)) {
		return nil
	}
	was, is := parseModule(o.Path, before), parseModule(o.CurrentPath(), after)
	if !was.sameCode(is) {
		return nil
	}
	used := namesUsed(after, o.Anchors)
	w.seen = map[[2]string]bool{}
	err := w.follow(ctx, o, was, is, func(name string) bool { return used[name] })
	o.Mechanical = len(o.EditedImports) == 0
	return err
}

func (w chunkWalk) follow(ctx context.Context, o *Observation, was, is module, used func(name string) bool) error {
	for i, to := range is.imports {
		from := was.imports[i]
		pair := [2]string{from.path, to.path}
		if w.watched[pair] || w.seen[pair] || (!to.inCode && !slices.ContainsFunc(identifier.FindAllString(to.clause, -1), used)) {
			continue
		}
		w.seen[pair] = true
		before, err := read(ctx, w.old, pair[:1])
		if err != nil {
			return err
		}
		after, err := read(ctx, w.new, pair[1:])
		if err != nil {
			return err
		}
		was, is := parseModule(from.path, before[from.path]), parseModule(to.path, after[to.path])
		if !was.sameCode(is) {
			o.EditedImports = append(o.EditedImports, to.path)
			o.Diff += unified(Observation{Path: from.path, MovedTo: to.path}, was.content, is.content)
		} else if err := w.follow(ctx, o, was, is, func(string) bool { return true }); err != nil {
			return err
		}
	}
	return nil
}
