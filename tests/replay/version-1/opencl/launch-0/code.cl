/* HACC's short-range force: Newton's, less a polynomial fit to what the long-range grid gives. */
kernel void force(int count, global const float *x, global const float *y, global const float *z,
                  global const float *mass, global float *ax, global float *ay, global float *az,
                  float cutoff_squared, float softening_squared)
{
    const int i = get_global_id(0);
    if (i >= count) {
        return;
    }
    float sum_x = 0, sum_y = 0, sum_z = 0;
    for (int j = 0; j < count; j++) {
        const float dx = x[j] - x[i];
        const float dy = y[j] - y[i];
        const float dz = z[j] - z[i];
        const float s = dx * dx + dy * dy + dz * dz;
        const float t = s + softening_squared;
        const float newton = rsqrt(t * t * t);
        float grid = -1.47177e-6f;
        grid = grid * s + 6.05491e-5f;
        grid = grid * s - 0.00109313f;
        grid = grid * s + 0.0114808f;
        grid = grid * s - 0.0750978f;
        grid = grid * s + 0.269327f;
        const float pull = s > 0 && s < cutoff_squared ? mass[j] * (newton - grid) : 0;
        sum_x += pull * dx;
        sum_y += pull * dy;
        sum_z += pull * dz;
    }
    ax[i] = sum_x;
    ay[i] = sum_y;
    az[i] = sum_z;
}
