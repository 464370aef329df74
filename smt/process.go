package smt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// effortLimit bounds a query in Z3's own units, so that a hard one is given up at
// the same point on every run. It amounts to a second or two.
const effortLimit = "4000000"

const endOfReply = "end-of-reply"

// process is one `z3 -in`.
type process struct {
	cmd     *exec.Cmd
	in, out *os.File
	replies *bufio.Reader
	timeout time.Duration
}

func startProcess(path string, timeout time.Duration) (*process, error) {
	theirIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	out, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	defer theirOut.Close()
	p := &process{exec.Command(path, "-in"), in, out, bufio.NewReader(out), timeout}
	p.cmd.Stdin, p.cmd.Stdout = theirIn, theirOut
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("%w: %w", ErrNotFound, err), in.Close(), out.Close())
	}
	p.prepare("")
	return p, nil
}

// prepare lets Z3 build its solver, which the first push does, while the caller gets
// on with other work. A failed write shows at the next query.
func (p *process) prepare(first string) {
	p.setDeadline(time.Now().Add(p.timeout))
	_, _ = io.WriteString(p.in, first+prelude+"(push 1)\n")
}

// reset forgets the last job, so that no answer depends on what was asked before it.
func (p *process) reset() { p.prepare("(reset)") }

func (p *process) kill() {
	p.in.Close()
	p.out.Close()
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// check returns "sat", "unsat" or "unknown" for a script of declarations and assertions.
func (p *process) check(ctx context.Context, script string) (string, error) {
	// An enclosing scope would share the limit, so it is set around the check alone.
	reply, err := p.ask(ctx, "(pop 1)(push 1)\n"+script+
		"(set-option :rlimit "+effortLimit+")(check-sat)(set-option :rlimit 0)")
	if err == nil && reply != "sat" && reply != "unsat" && reply != "unknown" {
		err = fmt.Errorf("z3 answered %.200q", reply)
	}
	return reply, err
}

// ask sends commands and returns all that Z3 says to them. Z3 goes on after an
// error, so a reply that has one is an error whatever follows.
func (p *process) ask(ctx context.Context, commands string) (string, error) {
	p.setDeadline(time.Now().Add(p.timeout))
	defer context.AfterFunc(ctx, func() { p.setDeadline(time.Now()) })()

	const longestReply = 16 << 20
	var reply strings.Builder
	_, err := io.WriteString(p.in, commands+"\n(echo \""+endOfReply+"\")\n")
	for err == nil && reply.Len() < longestReply {
		var line []byte
		if line, _, err = p.replies.ReadLine(); strings.Trim(string(line), `"`) == endOfReply {
			if strings.Contains(reply.String(), "(error") {
				break
			}
			return strings.TrimSpace(reply.String()), nil
		}
		reply.Write(line)
		reply.WriteByte(' ')
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "", fmt.Errorf("z3 gave no answer in %v", p.timeout)
	case err != nil:
		return "", errors.New("z3 died")
	}
	return "", fmt.Errorf("z3 answered %.200q", reply.String())
}

func (p *process) setDeadline(deadline time.Time) {
	_ = p.in.SetDeadline(deadline)
	_ = p.out.SetDeadline(deadline)
}
