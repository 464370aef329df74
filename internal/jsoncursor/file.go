package jsoncursor

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 1 << 30

// ErrTooLarge says that a file is past MaxFileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

// ReadFile returns a regular file's contents, in buffer if they fit.
func ReadFile(path string, buffer []byte) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	size := int(info.Size())
	var head [markLength]byte
	n, err := io.ReadFull(file, head[:min(size, markLength)])
	switch cause := otherFormat(head[:n]); {
	case err != nil:
		return nil, err
	case cause != "":
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New(cause)}
	case size > MaxFileSize:
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	case size > cap(buffer):
		buffer = make([]byte, size+min(size, 1<<20))
	}
	_, err = io.ReadFull(file, buffer[copy(buffer[:size], head[:n]):size])
	return buffer[:size], err
}
