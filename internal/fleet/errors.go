package fleet

import (
	"errors"
	"fmt"

	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// A Code classes a failure. It is the same in JSON, in events and in Step Functions.
type Code string

// The error codes. Their comments are written for users: docs/reference/errors.md is generated from them.
const (
	// InvalidInput means that an id, a flag, a file or an execution's input is malformed, there is no Region
	// or no credentials, a host has the wrong type or zone, or a dry run has shown a launch to be invalid.
	//
	// Nothing was changed. Correct what the message names, and run the command again.
	InvalidInput Code = "InvalidInput"
	// NotFound means that this account and Region have no such resource, or someone terminated it meanwhile.
	// It is also the code for a tag that matches no Mac, and for a rollback that has nothing to go back to.
	//
	// Check `--region` and `--profile`. For a rollback, also check that `--engine` is the one that made the change.
	NotFound Code = "NotFound"
	// NotManaged means that the stack may not change the target, or `macwarden stack` has met a stack
	// which the CDK or Terraform deployed.
	//
	// Run `macwarden adopt` on the target, or use `--engine local`. Change a stack with the tool that deployed it.
	NotManaged Code = "NotManaged"
	// Denied means that a permission is missing, the `allow` settings do not name something which the stack
	// has to use, or your credentials expired and were not renewed.
	//
	// Grant the permission or sign in again, and resume the operation. `macwarden doctor` lists what is missing.
	Denied Code = "Denied"
	// Protected means that a Mac is protected from termination, from stops or from scale-in, it is in Standby,
	// or releasing a host would take its pool below the `warm` minimum.
	//
	// Lift the protection yourself. In a refresh, `--protected` and `--standby` say what to do with such members.
	Protected Code = "Protected"
	// Busy means that another operation or one of Auto Scaling's own refreshes is working on the target, a host
	// cannot be released yet, or a rollout has not reached the gate which you tried to approve.
	//
	// Wait, or resume or cancel the operation that the message names.
	Busy Code = "Busy"
	// IncompatibleImage means that the image is unavailable, has another architecture, lacks the host resource group's
	// licence, is not one that the account may use, is larger than the template's volumes, or cannot be swapped to.
	//
	// Name another image or strategy, or correct the launch template.
	IncompatibleImage Code = "IncompatibleImage"
	// NotOffered means that the Availability Zone does not have the instance type.
	//
	// Run `macwarden offerings TYPE` to see which zones do.
	NotOffered Code = "NotOffered"
	// NoCapacity means that there is no host which the Mac may use, the zone is sold out, a quota is used up,
	// or `--min-healthy` leaves no room to take a Mac out of service.
	//
	// Use the flag that the message names.
	NoCapacity Code = "NoCapacity"
	// HostFailed means that a host failed during the change, or all allowed hosts have failed or were released.
	//
	// Resume with `--host` or `--max-new-hosts`. For a group, add a host and refresh again.
	HostFailed Code = "HostFailed"
	// HostTimeout means that a scrub or another wait took longer than `--timeout`.
	//
	// For one Mac, resume the operation: its volumes and network interfaces have been kept. A refresh of a group has rolled
	// back as far as it could. Run it again with a longer `--timeout`, or with `--max-new-hosts`.
	HostTimeout Code = "HostTimeout"
	// Unhealthy means that the status checks or the ready document did not pass, or an alarm fired.
	//
	// The message says whether the change was rolled back.
	Unhealthy Code = "Unhealthy"
	// DrainFailed means that the drain document failed, took too long, or could not be sent.
	//
	// The Mac was not changed. Read the document's output in SSM. In a rollout, `--tolerate` passes over such Macs.
	DrainFailed Code = "DrainFailed"
	// Cancelled means that someone declined, interrupted or cancelled the operation, or an automatic recovery
	// found that it was no longer wanted.
	//
	// Resume it if the message says that you can.
	Cancelled Code = "Cancelled"
	// Unreachable means that nothing answers at AWS's endpoint.
	//
	// Check the network and `AWS_ENDPOINT_URL`.
	Unreachable Code = "Unreachable"
	// Failed means that AWS refused a call for any other reason, or a step kept failing.
	//
	// The message quotes AWS's answer.
	Failed Code = "Failed"
)

// An Error is a definite failure: trying again unchanged will not cure it.
type Error struct {
	Code Code `json:"code"`
	// Message is the cause. If Setting is set, it completes a sentence about that.
	Message string         `json:"message"`
	Setting advice.Setting `json:"setting,omitempty"`
	// Remedy is what would cure the cause. Notes say where things stand, and how to go on from there.
	Remedy advice.Text `json:"remedy,omitempty"`
	Notes  advice.Text `json:"notes,omitempty"`
	// Unchanged is set if nothing was changed.
	Unchanged bool `json:"unchanged,omitempty"`
}

func (e *Error) Error() string { return e.Advice().String() }

// Advice is all that the error has to say.
func (e *Error) Advice() advice.Text {
	first, last := advice.New("%s", e.Message), advice.Text(nil)
	if e.Setting != "" {
		first = advice.New("%s %s", e.Setting, first)
	}
	if e.Remedy != nil {
		first = advice.New("%s %s", first, e.Remedy)
	}
	if e.Unchanged {
		last = advice.New(NothingChanged)
	}
	return advice.Lines(first, e.Notes, last)
}

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid refuses the value of a setting.
func Invalid(setting advice.Setting, format string, args ...any) *Error {
	return &Error{Code: InvalidInput, Setting: setting, Message: fmt.Sprintf(format, args...)}
}

// Try returns the error with a remedy.
func (e Error) Try(format string, args ...any) *Error {
	e.Remedy = advice.New(format, args...)
	return &e
}

// Then returns the error with another line of notes, unless that is empty.
func (e Error) Then(format string, args ...any) *Error {
	e.Notes = advice.Lines(e.Notes, advice.New(format, args...))
	return &e
}

// AndUnchanged returns the error of something that changed nothing.
func (e Error) AndUnchanged() *Error {
	e.Unchanged = true
	return &e
}

// NotInRegion is the error for something that is not listed, which is often because of where it was looked for.
func NotInRegion(what, region string) *Error {
	return Errorf(NotFound, "There is no %s in %s.", what, region).Try("Check %s and %s.", advice.Region, advice.Profile)
}

// AsError finds the Error in err's chain.
func AsError(err error) (*Error, bool) { return errors.AsType[*Error](err) }

// A RefusalKind is what an AWS error code means to us.
type RefusalKind string

// The kinds of refusal. Each proves that the call had no effect.
const (
	// NotYet is a refusal that waiting may cure. Unknown codes count as this (H7).
	NotYet RefusalKind = "not-yet"
	// Rejected is a request that AWS will never accept.
	Rejected RefusalKind = "rejected"
	// Forbidden is a missing permission.
	Forbidden RefusalKind = "forbidden"
	// Guarded is termination or stop protection.
	Guarded RefusalKind = "guarded"
	// Missing is a resource that AWS does not know, or not yet (I3).
	Missing RefusalKind = "missing"
	// SoldOut is a zone with no host left to allocate.
	SoldOut RefusalKind = "sold-out"
	// OverQuota is the account's limit on hosts of a family.
	OverQuota RefusalKind = "over-quota"
	// KeyGone is a key pair that was deleted.
	KeyGone RefusalKind = "key-gone"
	// AddressTaken is a private address that something else now has.
	AddressTaken RefusalKind = "address-taken"
	// NoAgent is an instance that SSM cannot reach (I9).
	NoAgent RefusalKind = "no-agent"
)

// A Refusal is AWS's definite no to one call.
type Refusal struct {
	Kind    RefusalKind `json:"kind"`
	Call    string      `json:"call"`
	Code    string      `json:"code"`
	Message string      `json:"message"`
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("AWS refused %s (%s: %s)", r.Call, r.Code, r.Message)
}

// Failure words the refusal as an Error about subject. A refusal that has no
// code of its own gets otherwise.
func (r *Refusal) Failure(otherwise Code, subject string) *Error {
	code := otherwise
	switch r.Kind {
	case Forbidden:
		code = Denied
	case Guarded:
		code = Protected
	case SoldOut, OverQuota:
		code = NoCapacity
	}
	return Errorf(code, "%s: %s.", subject, r)
}

// BusyElsewhere refuses a target that carries the tag of an operation whose record is not ours.
func BusyElsewhere(target string, holder OperationID) *Error {
	return Errorf(Busy, "%s is tagged as being worked on by operation %s, which was started on another machine or engine. Resume or cancel it there.", target, ShellWord(string(holder)))
}

// ProtectedFrom refuses an instance that has protection from a stop or termination.
func ProtectedFrom(what string, id InstanceID) *Error {
	return Errorf(Protected, "%s has %s protection, which macwarden never lifts. To go ahead, first run: aws ec2 modify-instance-attribute --instance-id %[1]s --no-disable-api-%[2]s", id, what)
}

// NothingChanged is what an Error that is Unchanged ends with.
const NothingChanged = "Nothing was changed."

// NetworkInUse reports whether a launch was refused an address or an interface. The
// holder may be the very instance that an earlier try launched, if its answer was lost.
func (r *Refusal) NetworkInUse() bool {
	return r.Kind == AddressTaken || r.Code == "InvalidNetworkInterface.InUse"
}
