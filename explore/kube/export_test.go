package kube

// LockPatience lets a test shorten the wait for a stuck turnstile.
var LockPatience = &lockPatience
