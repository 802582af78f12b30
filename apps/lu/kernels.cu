/* The dense solve: every kernel, for any format and any device. */
#include "apps/lu/panel.cu"
#include "apps/lu/solve.cu"
#include "apps/lu/trailing.cu"

#if LU_REFINES
#include "apps/lu/refine.cu"
#endif
