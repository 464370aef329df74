package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/view"
)

func isPageName(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".html" || extension == ".htm"
}

// writeSite writes an index, and a page for each proof that has a graph. For -o site
// they are site/index.html and site/proofs/, and for -o all.html, that and all-proofs/.
func (v *viewer) writeSite() error {
	index, pages := filepath.Join(v.out.path, "index.html"), "proofs"
	if isPageName(v.out.path) {
		index, pages = v.out.path, strings.TrimSuffix(filepath.Base(v.out.path), filepath.Ext(v.out.path))+"-proofs"
	}
	if err := (&outputFlags{index, v.out.force, true}).writeFile(nil, v.Inputs); err != nil {
		return err // before the work is done in vain
	}
	rows, err := gate.List(v.cmd.Context(), v.Selection)
	if err != nil {
		return err
	}
	entries, entryOf := make([]view.IndexEntry, len(rows)), map[string]*view.IndexEntry{}
	var paths []string
	for i, row := range rows {
		entries[i].Row, entryOf[row.Path] = row, &entries[i]
		if row.Error != "" || row.Counts != nil && row.Nodes > 0 {
			paths = append(paths, row.Path)
		}
	}
	report := pageReport{Output: index, Written: !v.out.dryRun, Pages: []pageReport{}}
	err = forEach(v.cmd, paths, func(path string) pageReport {
		e, name := entryOf[path], pageName(filepath.Base(path))
		page := v.write(path, filepath.Join(filepath.Dir(index), pages, name), "../"+url.PathEscape(filepath.Base(index)))
		if e.Error = page.Error; page.err == nil {
			e.Link = "./" + url.PathEscape(pages) + "/" + name
		}
		if page.Verification != nil {
			e.Verdict = page.Verification.Verdict.String()
		}
		return page
	}, func(page pageReport) {
		report.Pages = append(report.Pages, page)
		printError(v.cmd.ErrOrStderr(), page.err)
	})
	var html bytes.Buffer
	if err == nil {
		err = view.Index(&html, v.Path, entries)
	}
	if report.Bytes = html.Len(); err == nil {
		err = (&outputFlags{index, v.out.force, v.out.dryRun}).writeFile(html.Bytes(), v.Inputs)
	}
	if err != nil {
		return err
	}
	return cmp.Or(report.print(v.cmd, *v.asJSON), report.code().asError())
}

var notInPageNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// pageName is safe in an address and on any file system. The hash keeps ids apart.
func pageName(id string) string {
	const longest = 100
	name := strings.Trim(notInPageNames.ReplaceAllString(id, "-"), "-")
	return fmt.Sprintf("%s-%012x.html", cmp.Or(name[:min(len(name), longest)], "proof"), xxhash.Sum64String(id)>>16)
}
