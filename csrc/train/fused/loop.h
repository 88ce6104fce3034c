/* The fused backend: it trains a plan tile by tile (tiles.h), with a kernel's products (kernels.h).
 *
 * With a tile's rows A, its columns' rows B, and its weights W, a step is
 *
 *     G = step * W * sigmoid(-sign(W) * B A^T)
 *     A += G^T B,   B += G A                     both from the old values
 */
#ifndef W2V_LOOP_H
#define W2V_LOOP_H

#include "train/fused/kernels.h"
#include "train/model.h"
#include "train/windows.h"

/* Train the plan's windows. Returns false when memory runs out. */
bool w2v_train_fused(const w2v_model *model, const w2v_plan *plan, const w2v_kernel *kernel,
                     w2v_totals *totals);

#endif
