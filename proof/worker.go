package proof

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/term"
)

// MaxFileSize is the size of the largest file that is read or written.
const MaxFileSize = jsoncursor.MaxFileSize

// readers keeps what decoders have seen for the next proof, which is much alike.
var readers sync.Pool

// fileReader reads JSON files through one buffer and one decoder.
type fileReader struct {
	term.Decoder
	buffer []byte
}

func (r *fileReader) read(path string, decode func(*term.Decoder, *jsoncursor.Cursor)) error {
	data, err := jsoncursor.ReadFile(path, r.buffer)
	if err == nil {
		r.buffer = data
		err = r.Read(data, func(c *jsoncursor.Cursor) { decode(&r.Decoder, c) })
		r.Release()
	}
	return inFile(path, err)
}

// inParallel runs tasks 0 to n-1 on all cores, with one W from the pool for each
// goroutine. It starts no task after one has failed, and returns the lowest task's error.
func inParallel[W any](pool *sync.Pool, n int, task func(worker *W, i int) error) error {
	var next atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			worker, ok := pool.Get().(*W)
			if !ok {
				worker = new(W)
			}
			defer pool.Put(worker)
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				if errs[i] = task(worker, i); errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
