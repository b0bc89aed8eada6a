"""The first eigenvectors of many symmetric matrices at once, without the cost of finding all the others."""

from collections.abc import Callable

import numpy as np

from gmdesk.core.arrays import Floats, Ints

_MOST_SQUARINGS = 40  # by then only eigenvalues that are equal but for rounding are still together
_ROUNDS, _STEPS = 4, 5
_LANCZOS_STEPS = 6  # between looks at the result


def first_vectors(matrices: Floats) -> Floats:
    """Of positive semidefinite matrices. Each squaring doubles the logarithm of the first eigenvalue's lead."""
    found, pending = np.empty(matrices.shape[:2]), np.arange(len(matrices))
    powers = matrices / np.maximum(matrices.trace(axis1=1, axis2=2), 1e-300)[:, None, None]
    for left in reversed(range(_MOST_SQUARINGS // 2)):
        powers = powers @ powers
        before = powers.trace(axis1=1, axis2=2)
        powers = powers @ powers
        after = powers.trace(axis1=1, axis2=2)
        powers *= 1 / np.maximum(after, 1e-300)[:, None, None]
        # The other axes then hold under 1e-8 of the power, which one more product takes to rounding.
        done = (after >= (1 - 2e-4) * before**2) | (left == 0)
        if done.any():
            own = powers[done]
            rows = own[np.arange(len(own)), own.diagonal(axis1=1, axis2=2).argmax(axis=1)]
            found[pending[done]] = (own @ rows[:, :, None])[:, :, 0]
            powers, pending = powers[~done], pending[~done]
            if not len(pending):
                break
    return _unit(found)


def first_vectors_at(matrices: Floats, largest: Floats) -> Floats:
    """Where the largest eigenvalues are known, by two steps of inverse iteration."""
    size = matrices.shape[1]
    shifted = matrices / np.maximum(largest, 1e-300)[:, None, None] - (1 + 1e-12) * np.eye(size)
    return _unit(np.linalg.solve(shifted, np.linalg.solve(shifted, _irregular(size)[:, None]))[:, :, 0])


def first_vectors_of(times: Callable[[Floats, Ints], Floats], count: int, size: int) -> Floats:
    """Of matrices that are never formed, by Lanczos's method. `times` multiplies a vector by each that it is told."""
    found, pending = np.empty((count, size)), np.arange(count)
    basis = np.tile(_irregular(size), (count, 1, 1))
    along, onward = np.zeros((2, count, size))  # the diagonals of the matrix in that basis
    steps = 0
    while len(pending):
        done, steps = steps, min(size, steps + max(_LANCZOS_STEPS, steps // 4))
        basis = np.concatenate([basis, np.empty((len(pending), steps - done, size))], axis=1)
        for step in range(done, steps):
            known, new = basis[:, : step + 1], times(basis[:, step], pending)
            along[:, step] = np.vecdot(new, basis[:, step])
            new -= along[:, [step]] * basis[:, step] + onward[:, [step - 1]] * basis[:, max(step - 1, 0)]
            new -= ((known @ new[:, :, None]).mT @ known)[:, 0]  # what rounding has let back in
            new[np.vecdot(new, new) < (1e-14 * along.max(axis=1)) ** 2] = 0  # nothing is left to find
            onward[:, step], basis[:, step + 1] = np.sqrt(np.vecdot(new, new)), _unit(new)
        small, at = np.zeros((len(pending), steps, steps)), np.arange(steps)
        small[:, at, at] = along[:, :steps]
        small[:, at[1:], at[:-1]] = small[:, at[:-1], at[1:]] = onward[:, : steps - 1]
        weights = first_vectors(small)
        ended = (np.abs(weights[:, -1]) * onward[:, steps - 1] <= 1e-13 * along.max(axis=1)) | (steps == size)
        found[pending[ended]] = (weights[ended, None] @ basis[ended, :steps])[:, 0]
        pending, basis, along, onward = (each[~ended] for each in (pending, basis, along, onward))
    return found


def _irregular(size: int) -> Floats:
    """A start that no pattern in the data puts at right angles to what is sought."""
    return _unit(2 + np.sin(np.arange(1.0, size + 1) ** 2))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-300)[..., None])


def leading_axes(matrices: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues, rising, and their vectors. Quick for similar matrices that are nearly of that rank.

    The first matrix's axes start a subspace iteration. What cannot be shown to have converged is solved in full.
    """
    values, vectors = np.empty((len(matrices), count)), np.empty((*matrices.shape[:2], count))
    pending, (start, basis) = np.arange(len(matrices)), np.linalg.eigh(matrices[0])
    others = np.linalg.norm(start[:-count])
    basis, start = basis[:, -count:], start[-count:]
    for _ in range(_ROUNDS if len(matrices) > 1 and start[0] > max(4 * others, 1e-6 * start[-1]) else 0):
        for _ in range(_STEPS):
            basis = matrices @ (basis / start)
        basis = np.linalg.qr(basis).Q
        moved = matrices @ basis
        roots, turns = np.linalg.eigh(basis.mT @ moved)
        basis = basis @ turns
        errors = _squares(moved @ turns - basis * roots[:, None])
        rest = np.sqrt(np.maximum(_squares(matrices) - np.vecdot(roots, roots), 0))  # no other eigenvalue is larger
        done = (roots[:, 0] > 2 * rest) & (errors < (1e-13 * roots[:, 0]) ** 2 + (2e-15 * roots[:, -1]) ** 2)
        values[pending[done]], vectors[pending[done]] = roots[done], basis[done]
        pending, matrices, basis = pending[~done], matrices[~done], basis[~done]
        if not len(pending):
            return values, vectors
    roots, basis = np.linalg.eigh(matrices)
    values[pending], vectors[pending] = roots[:, -count:], basis[:, :, -count:]
    return values, vectors


def _squares(matrices: Floats) -> Floats:
    flat = matrices.reshape(len(matrices), -1)
    return np.asarray(np.vecdot(flat, flat))
