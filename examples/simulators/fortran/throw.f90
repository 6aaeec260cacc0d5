! A thrown ball with air drag, as a plugin.
module throw
    use, intrinsic :: iso_c_binding
    implicit none
    real(c_double), parameter :: gravity = 9.81d0, drag = 0.005d0, step = 1d-3

contains

    function mmopt_sim_evaluate(state, n_params, params, n_outputs, outputs) result(code) bind(c)
        type(c_ptr), value :: state
        integer(c_size_t), value :: n_params, n_outputs
        real(c_double), intent(in) :: params(n_params)
        real(c_double), intent(out) :: outputs(n_outputs)
        integer(c_int) :: code
        real(c_double) :: angle, time, here(4), before(4), share

        code = 1
        if (c_associated(state) .or. n_params /= 2 .or. n_outputs /= 2) return
        angle = params(1) * acos(-1d0) / 180
        here = [0d0, 0d0, params(2) * cos(angle), params(2) * sin(angle)]
        time = 0
        do
            before = here
            here = here + step * rates(here + step / 2 * rates(here))
            if (here(2) < 0) exit
            time = time + step
        end do
        share = before(2) / (before(2) - here(2))
        outputs = [before(1) + share * (here(1) - before(1)), time + share * step]
        code = 0
    end function

    ! The state is the distance, the height and their speeds.
    pure function rates(ball)
        real(c_double), intent(in) :: ball(4)
        real(c_double) :: rates(4)
        rates = [ball(3:4), [0d0, -gravity] - drag * norm2(ball(3:4)) * ball(3:4)]
    end function

end module
