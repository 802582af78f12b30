// Beads on a chain of springs, in plain doubles and structs: nothing here is written for fpmap.
//
//   fpmap tune examples/springs.cu --grid 4096 --block 256 --arg beads=random:2^20:1:2
//       --arg beads.velocity=0 chain.count=2^20 chain.stiffness=40 dt=1e-2
//       --tolerance 1e-3 --atol 1e-6
#include <cmath>

const double rest_length = 0.1;

struct Bead {
    double2 position;
    double2 velocity;
    double mass;
};

struct Chain {
    int count;
    double stiffness;
};

__device__ void pull(Bead *bead, double2 toward, double rate)
{
    const double dx = toward.x - bead->position.x;
    const double dy = toward.y - bead->position.y;
    const double strain = 1.0 - rest_length / sqrt(dx * dx + dy * dy);
    bead->velocity.x += rate * strain * dx;
    bead->velocity.y += rate * strain * dy;
}

__global__ void step(Bead *beads, Chain chain, double dt)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < chain.count - 1) {
        const double rate = chain.stiffness * dt / beads[i].mass;
        pull(&beads[i], beads[i - 1].position, rate);
        pull(&beads[i], beads[i + 1].position, rate);
    }
}
