package wiring

import "github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"

// Indexes returns those that setup registered, for a client that [Wiring.Client] did not make.
func (w *Wiring) Indexes() transport.Indexes { return w.indexes }
